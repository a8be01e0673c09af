// Loaded only where a collector is named, so that tracing costs nothing when it is off.
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, RandomIdGenerator } from "@opentelemetry/sdk-trace-base";
import { version } from "../../core/package.ts";
import type { Stoppable } from "../../core/periodic.ts";
import { sha256 } from "../../core/secrets.ts";
import type { Phase } from "../jobs/timeline.ts";

interface JobFacts {
  task: string;
  run: number;
  kind: string;
  ending: string;
}

export interface Tracing extends Stoppable {
  /** Sends a span for the job, with one inside it for each phase. */
  record(job: JobFacts, phases: Phase[]): void;
}

export function startTracing(): Tracing {
  let traceId = "";
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "drydock", "service.version": version }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    idGenerator: { generateTraceId: () => traceId, generateSpanId: new RandomIdGenerator().generateSpanId },
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const tracer = provider.getTracer("drydock", version);

  return {
    stop: () => provider.shutdown(),
    record(job, phases) {
      // So the jobs of a run share a trace, on whichever workers they ran.
      traceId = sha256(`${job.task} ${job.run}`).slice(0, 32);
      const attributes = Object.fromEntries(Object.entries(job).map(([name, value]) => [`drydock.${name}`, value]));
      const span = tracer.startSpan(job.kind, { kind: SpanKind.CONSUMER, startTime: phases[0]?.from, attributes });
      const inside = trace.setSpan(ROOT_CONTEXT, span);
      for (const { name, from, to } of phases) tracer.startSpan(name, { startTime: from }, inside).end(to);
      if (job.ending === "failed") span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(phases.at(-1)?.to);
    },
  };
}
