-- Up Migration

-- CreateEnum
CREATE TYPE "Group" AS ENUM ('needs_you', 'review', 'working', 'queued', 'done');

-- AlterTable
ALTER TABLE "Repository" ADD COLUMN     "shared" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "words" TEXT NOT NULL DEFAULT '';

-- Prisma's schema cannot express the next three.
ALTER TABLE "Task" ADD COLUMN "group" "Group" NOT NULL GENERATED ALWAYS AS (CASE
    WHEN "status" = 'queued' THEN 'queued'::"Group"
    WHEN "status" IN ('preparing', 'running', 'verifying', 'publishing') THEN 'working'::"Group"
    WHEN "status" = 'cancelled' OR "pullState" IN ('closed', 'merged') THEN 'done'::"Group"
    WHEN "status" = 'waiting' AND "causeCode" = 'publish' THEN 'review'::"Group"
    WHEN "status" IN ('waiting', 'failed') THEN 'needs_you'::"Group"
    WHEN "pushedHead" IS NOT NULL THEN 'review'::"Group"
    ELSE 'done'::"Group"
END) STORED;

CREATE INDEX "Task_words" ON "Task" USING GIN (array_to_tsvector(string_to_array("words", ' ')));

CREATE INDEX "Event_statuses" ON "Event"("taskId", "seq") WHERE "json" LIKE '{"type":"status"%';

-- CreateIndex
CREATE INDEX "Task_archived_group_number_repositoryId_userId_idx" ON "Task"("archived", "group", "number", "repositoryId", "userId");

-- CreateIndex
CREATE INDEX "Task_repositoryId_number_idx" ON "Task"("repositoryId", "number");

-- CreateIndex
CREATE INDEX "Task_endedAt_number_idx" ON "Task"("endedAt", "number");
