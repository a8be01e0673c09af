import { randomUUID } from "node:crypto";
import { createPostgresBackend, type Job, type JobsOptions, type Processor, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import pLimit from "p-limit";
import type { Row } from "../database/client.ts";
import { KEEP_ALIVE } from "../database/pool.ts";
import { Failure, messageOf } from "../failure.ts";
import type { Log } from "../log.ts";

/** All that the queue carries. The job itself is a row, so a lost or repeated ticket does no harm. */
export type Ticket = Pick<Row.Job, "id" | "kind" | "lease">;

interface Closable {
  close(force?: boolean): Promise<void>;
  waitUntilReady(): Promise<unknown>;
  on(event: "error", listener: (error: Error) => void): unknown;
}

export type Schedulers = Pick<Queue, "upsertJobScheduler" | "removeJobScheduler" | "getJobSchedulers">;

interface Producer extends Closable, Schedulers {
  addBulk(jobs: { name: string; data: Ticket; opts: JobsOptions }[]): Promise<unknown>;
  count(): Promise<number>;
}

interface Consumer extends Closable {
  getNextJob(token: string): Promise<Job<Ticket> | undefined>;
  startStalledCheckTimer(): Promise<void>;
}

interface Backend {
  producer(name: string): Producer;
  consumer(name: string, work?: Processor): Consumer;
  disconnect?(): void;
}

/** A ticket is the queue's until one of these is called. From then on its job's lease stands for it. */
export interface Delivery {
  ticket: Ticket;
  accept(): Promise<unknown>;
  putBack(): Promise<unknown>;
}

export interface Inlet {
  /** Waits a few seconds for the first ticket in turn. */
  next(): Promise<Delivery | undefined>;
  close(): Promise<void>;
}

/** A worker holds a ticket for only a moment, so one that it took to its death can come back soon. */
const CONSUMER_OPTIONS = { lockDuration: 5000, stalledInterval: 5000 };
const LAST_PRIORITY = 2 ** 21 - 1;

interface QueueOptions {
  databaseUrl: string;
  redisUrl: string | undefined;
  /** Keeps apart the installs that share one Redis. */
  namespace: string;
  log: Log;
}

/** Wakes workers, in order, through BullMQ on PostgreSQL or on Redis. */
export class JobQueue {
  private readonly producers: Record<Row.JobKind, Producer>;
  /** Sent side by side on a pool of connections, tickets could overtake each other. */
  private readonly inOrder = pLimit(1);

  private constructor(
    private readonly backend: Backend,
    private readonly log: Log,
  ) {
    this.producers = {
      attempt: this.watched(backend.producer("attempt")),
      publish: this.watched(backend.producer("publish")),
    };
  }

  static async open({ databaseUrl, redisUrl, namespace, log }: QueueOptions): Promise<JobQueue> {
    const queue = new JobQueue(redisUrl ? await onRedis(redisUrl, namespace) : onPostgres(databaseUrl), log);
    await Promise.all(Object.values(queue.producers).map((producer) => producer.waitUntilReady()));
    return queue;
  }

  /** Does not wait: if the queue is down, the periodic sweep sends the tickets again. */
  dispatch(jobs: Row.Job[]): void {
    for (const [kind, producer] of Object.entries(this.producers)) {
      const tickets = jobs
        .filter((job) => job.kind === kind)
        .sort((a, b) => a.id - b.id)
        .map(({ id, kind, lease, turn }) => ({
          name: kind,
          data: { id, kind, lease },
          opts: {
            jobId: `${id}-${lease}`,
            // A job that was taken back has had its wait, so it goes to the front.
            priority: lease > 0 ? 0 : Math.min(1 + turn, LAST_PRIORITY),
            removeOnComplete: true,
            removeOnFail: true,
          },
        }));
      if (!tickets.length) continue;
      this.inOrder(() => producer.addBulk(tickets)).catch((err: unknown) =>
        this.log.warn({ err }, "could not queue a job"),
      );
    }
  }

  /** As `dispatch`, unless the queue has yet to answer for earlier tickets. Repeats would pile up while it is down. */
  resend(jobs: Row.Job[]): void {
    if (!this.inOrder.pendingCount) this.dispatch(jobs);
  }

  /** Waits until the queue has answered for every ticket so far. */
  flush(): Promise<void> {
    return this.inOrder(() => {});
  }

  async inlet(kind: Row.JobKind): Promise<Inlet> {
    const consumer = this.watched(this.backend.consumer(kind));
    await consumer.waitUntilReady();
    await consumer.startStalledCheckTimer();
    return {
      close: () => consumer.close(true),
      async next() {
        const token = randomUUID();
        const job = await consumer.getNextJob(token);
        return (
          job && {
            ticket: job.data,
            accept: () => job.moveToCompleted(null, token, false),
            putBack: () => job.moveToWait(token),
          }
        );
      },
    };
  }

  /** BullMQ's job schedulers, on a queue of their own. `onTime` is called whenever one of them is due. */
  clock(onTime: () => Promise<void>): { schedulers: Schedulers; close(): Promise<void> } {
    const schedulers = this.watched(this.backend.producer("clock"));
    const consumer = this.watched(this.backend.consumer("clock", onTime));
    return {
      schedulers,
      close: async () => void (await Promise.allSettled([consumer.close(true), schedulers.close()])),
    };
  }

  async ping(): Promise<void> {
    await this.producers.attempt.count();
  }

  async close(): Promise<void> {
    await Promise.allSettled(Object.values(this.producers).map((producer) => producer.close()));
    this.backend.disconnect?.();
  }

  private watched<Part extends Closable>(part: Part): Part {
    part.on("error", (err) => this.log.warn({ err }, "the queue reported an error"));
    return part;
  }
}

function onPostgres(connectionString: string): Backend {
  const connection = { connectionString, migrate: true, max: 4, idleTimeoutMillis: 0, ...KEEP_ALIVE };
  return {
    producer: (name) => new Queue(name, { connection }, createPostgresBackend),
    consumer: (name, work) => new Worker(name, work, { connection, ...CONSUMER_OPTIONS }, createPostgresBackend),
  };
}

async function onRedis(url: string, prefix: string): Promise<Backend> {
  const connection = new Redis(url, { maxRetriesPerRequest: null, lazyConnect: true });
  await new Promise((resolve, reject) => connection.on("error", reject).connect().then(resolve, reject)).catch(
    (error: unknown) => {
      connection.disconnect();
      throw new Failure("redis_unreachable", `Redis at DRYDOCK_REDIS_URL did not let Drydock in: ${messageOf(error)}`);
    },
  );
  return {
    producer: (name) => new Queue(name, { connection, prefix }),
    consumer: (name, work) => new Worker(name, work, { connection, prefix, ...CONSUMER_OPTIONS }),
    disconnect: () => connection.disconnect(),
  };
}
