-- Up Migration

-- DropIndex
DROP INDEX "Task_repositoryId_thread_idx";

-- DropIndex
DROP INDEX "Task_repositoryId_pullNumber_idx";

-- CreateIndex
CREATE INDEX "Task_thread_repositoryId_idx" ON "Task"("thread", "repositoryId");

-- CreateIndex
CREATE INDEX "Task_pullNumber_repositoryId_idx" ON "Task"("pullNumber", "repositoryId");
