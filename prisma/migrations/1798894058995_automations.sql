-- Up Migration

-- CreateEnum
CREATE TYPE "BatchTrigger" AS ENUM ('person', 'schedule', 'webhook');

-- CreateEnum
CREATE TYPE "BatchOutcome" AS ENUM ('pending', 'started', 'skipped', 'failed');

-- CreateTable
CREATE TABLE "Automation" (
    "id" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "repositoryIds" TEXT[],
    "json" TEXT NOT NULL,
    "heartbeat" BOOLEAN NOT NULL,
    "cron" TEXT,
    "timeZone" TEXT NOT NULL,
    "sealedSecret" TEXT,
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "stoppedBecause" TEXT,
    "nextAt" TIMESTAMPTZ(3),

    CONSTRAINT "Automation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Batch" (
    "id" TEXT NOT NULL,
    "number" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "automationId" TEXT,
    "trigger" "BatchTrigger" NOT NULL,
    "key" TEXT,
    "digest" TEXT,
    "title" TEXT NOT NULL,
    "json" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Batch_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BatchItem" (
    "batchId" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "outcome" "BatchOutcome" NOT NULL,
    "reason" TEXT,
    "taskId" TEXT,

    CONSTRAINT "BatchItem_pkey" PRIMARY KEY ("batchId","repositoryId")
);

-- CreateIndex
CREATE INDEX "Automation_nextAt_idx" ON "Automation"("nextAt");

-- CreateIndex
CREATE UNIQUE INDEX "Batch_number_key" ON "Batch"("number");

-- CreateIndex
CREATE UNIQUE INDEX "Batch_key_key" ON "Batch"("key");

-- CreateIndex
CREATE INDEX "Batch_automationId_number_idx" ON "Batch"("automationId", "number");

-- CreateIndex
CREATE INDEX "BatchItem_outcome_idx" ON "BatchItem"("outcome");

-- CreateIndex
CREATE INDEX "BatchItem_taskId_idx" ON "BatchItem"("taskId");

-- AddForeignKey
ALTER TABLE "Batch" ADD CONSTRAINT "Batch_automationId_fkey" FOREIGN KEY ("automationId") REFERENCES "Automation"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "BatchItem" ADD CONSTRAINT "BatchItem_batchId_fkey" FOREIGN KEY ("batchId") REFERENCES "Batch"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "Automation" ADD FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE CASCADE;
ALTER TABLE "Batch" ADD FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE;
ALTER TABLE "BatchItem"
  ADD FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE,
  ADD FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE SET NULL;
