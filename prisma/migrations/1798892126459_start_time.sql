-- Up Migration

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "startMs" DOUBLE PRECISION;

-- CreateIndex
CREATE INDEX "Task_createdAt_idx" ON "Task"("createdAt");
