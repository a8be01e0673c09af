import { createPostgresBackend, type JobsOptions, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import pLimit from "p-limit";
import type { Row } from "../database/client.ts";
import { Failure, messageOf } from "../failure.ts";
import type { Log } from "../log.ts";

/** All that the queue carries. The job itself is a row, so a lost or repeated ticket does no harm. */
export type Ticket = Pick<Row.Job, "id" | "kind" | "lease">;

interface Closable {
  close(force?: boolean): Promise<void>;
  waitUntilReady(): Promise<unknown>;
  on(event: "error", listener: (error: Error) => void): unknown;
}

interface Producer extends Closable {
  addBulk(jobs: { name: string; data: Ticket; opts: JobsOptions }[]): Promise<unknown>;
  count(): Promise<number>;
}

type Handler = (job: { data: Ticket }) => Promise<void>;

interface Backend {
  producer(name: string): Producer;
  consumer(name: string, concurrency: number, handle: Handler): Closable;
  disconnect?(): void;
}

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
  dispatch(tickets: Ticket[]): void {
    for (const [kind, producer] of Object.entries(this.producers)) {
      const jobs = tickets
        .filter((ticket) => ticket.kind === kind)
        .map(({ id, kind, lease }) => ({
          name: kind,
          data: { id, kind, lease },
          // A job that was taken back has had its wait, so it goes to the front.
          opts: { jobId: `${id}-${lease}`, lifo: lease > 0, removeOnComplete: true, removeOnFail: true },
        }));
      if (!jobs.length) continue;
      this.inOrder(() => producer.addBulk(jobs)).catch((err: unknown) =>
        this.log.warn({ err }, "could not queue a job"),
      );
    }
  }

  async consume(kind: Row.JobKind, concurrency: number, work: (ticket: Ticket) => Promise<void>): Promise<Closable> {
    const consumer = this.watched(this.backend.consumer(kind, concurrency, (job) => work(job.data)));
    await consumer.waitUntilReady();
    return consumer;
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
  const connection = { connectionString, migrate: true, max: 4, idleTimeoutMillis: 0 };
  return {
    producer: (name) => new Queue(name, { connection }, createPostgresBackend),
    consumer: (name, concurrency, handle) =>
      new Worker(name, handle, { connection, concurrency }, createPostgresBackend),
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
    consumer: (name, concurrency, handle) => new Worker(name, handle, { connection, prefix, concurrency }),
    disconnect: () => connection.disconnect(),
  };
}
