-- Up Migration

-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "public";

-- CreateEnum
CREATE TYPE "Tray" AS ENUM ('inbox', 'outbox');

-- CreateEnum
CREATE TYPE "JobKind" AS ENUM ('attempt', 'publish');

-- CreateEnum
CREATE TYPE "Role" AS ENUM ('admin', 'member');

-- CreateEnum
CREATE TYPE "RepositoryKind" AS ENUM ('github', 'git', 'demo');

-- CreateEnum
CREATE TYPE "Change" AS ENUM ('added', 'modified', 'deleted', 'renamed');

-- CreateEnum
CREATE TYPE "Artifact" AS ENUM ('bundle', 'patch', 'leftOut', 'lfs', 'testLog');

-- CreateEnum
CREATE TYPE "Mode" AS ENUM ('code', 'ask', 'plan', 'review', 'triage', 'restate', 'check');

-- CreateEnum
CREATE TYPE "Status" AS ENUM ('queued', 'preparing', 'running', 'waiting', 'verifying', 'publishing', 'completed', 'failed', 'cancelled');

-- CreateEnum
CREATE TYPE "Origin" AS ENUM ('issue', 'pull', 'review');

-- CreateEnum
CREATE TYPE "PullState" AS ENUM ('open', 'closed', 'merged');

-- CreateEnum
CREATE TYPE "Priority" AS ENUM ('low', 'normal', 'high');

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Report" (
    "id" SERIAL NOT NULL,
    "taskId" TEXT NOT NULL,
    "thread" INTEGER NOT NULL,
    "messageId" INTEGER NOT NULL,
    "runId" INTEGER,
    "closed" BOOLEAN NOT NULL DEFAULT false,
    "commentId" TEXT,
    "postedAs" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Report_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "GitHubRequest" (
    "repositoryId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "thread" INTEGER NOT NULL,
    "login" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "taskId" TEXT,
    "refusal" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "GitHubRequest_pkey" PRIMARY KEY ("repositoryId","key")
);

-- CreateTable
CREATE TABLE "Errand" (
    "id" SERIAL NOT NULL,
    "key" TEXT NOT NULL,
    "tray" "Tray" NOT NULL,
    "json" TEXT NOT NULL,
    "priority" INTEGER NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,
    "heldUntil" TIMESTAMPTZ(3),
    "tries" INTEGER NOT NULL DEFAULT 0,
    "revision" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Errand_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" SERIAL NOT NULL,
    "kind" "JobKind" NOT NULL,
    "runId" INTEGER NOT NULL,
    "attemptId" INTEGER,
    "lease" INTEGER NOT NULL DEFAULT 0,
    "workerId" TEXT,
    "heldUntil" TIMESTAMPTZ(3),
    "losses" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "login" TEXT NOT NULL,
    "role" "Role" NOT NULL,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "tokenHash" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "Repository" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "kind" "RepositoryKind" NOT NULL,
    "cloneUrl" TEXT NOT NULL,
    "usedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "githubId" TEXT,
    "settings" TEXT,
    "watchedSince" TIMESTAMPTZ(3),
    "polledUpTo" TIMESTAMPTZ(3),
    "reviewPulls" BOOLEAN NOT NULL DEFAULT false,
    "holdForReview" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Repository_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Secret" (
    "repositoryId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Secret_pkey" PRIMARY KEY ("repositoryId","name")
);

-- CreateTable
CREATE TABLE "BaseRun" (
    "key" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "json" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "BaseRun_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Result" (
    "id" TEXT NOT NULL,
    "attemptId" INTEGER NOT NULL,
    "baseCommit" TEXT NOT NULL,
    "commit" TEXT,
    "changed" BOOLEAN NOT NULL,
    "pushed" BOOLEAN NOT NULL,
    "title" TEXT,
    "summary" TEXT NOT NULL,
    "installedJson" TEXT NOT NULL,
    "remarksJson" TEXT NOT NULL,
    "proofJson" TEXT,
    "warnings" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "leftOut" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "lfsIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "lfsSizes" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "fileCount" INTEGER NOT NULL,
    "additions" INTEGER NOT NULL,
    "deletions" INTEGER NOT NULL,
    "transcriptLength" INTEGER NOT NULL,
    "readUpTo" INTEGER NOT NULL,
    "repairRounds" INTEGER NOT NULL,

    CONSTRAINT "Result_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ChangedFile" (
    "resultId" TEXT NOT NULL,
    "index" INTEGER NOT NULL,
    "path" TEXT NOT NULL,
    "oldPath" TEXT,
    "change" "Change" NOT NULL,
    "binary" BOOLEAN NOT NULL,
    "additions" INTEGER NOT NULL,
    "deletions" INTEGER NOT NULL,
    "patchOffset" INTEGER NOT NULL,
    "patchBytes" INTEGER NOT NULL,

    CONSTRAINT "ChangedFile_pkey" PRIMARY KEY ("resultId","index")
);

-- CreateTable
CREATE TABLE "Chunk" (
    "resultId" TEXT NOT NULL,
    "artifact" "Artifact" NOT NULL,
    "index" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Chunk_pkey" PRIMARY KEY ("resultId","artifact","index")
);

-- CreateTable
CREATE TABLE "Message" (
    "id" SERIAL NOT NULL,
    "taskId" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "requestKey" TEXT,
    "subject" TEXT,
    "coAuthor" TEXT,
    "lineThreads" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Message_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "taskId" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "attempt" INTEGER,
    "json" TEXT NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("taskId","seq")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" SERIAL NOT NULL,
    "taskId" TEXT NOT NULL,
    "mode" "Mode" NOT NULL DEFAULT 'code',
    "parentId" TEXT,
    "leaveOut" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "replaces" TEXT,
    "installs" BOOLEAN NOT NULL DEFAULT false,
    "mergeTarget" BOOLEAN NOT NULL DEFAULT false,
    "mergeResultIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "targetBranch" TEXT,
    "trustedCommit" TEXT,
    "baseCommit" TEXT,
    "startCommit" TEXT,
    "cancelRequested" BOOLEAN NOT NULL DEFAULT false,
    "cancelledUpTo" INTEGER NOT NULL DEFAULT 0,
    "approved" BOOLEAN NOT NULL DEFAULT false,
    "ciAllowed" BOOLEAN NOT NULL DEFAULT false,
    "selectedId" TEXT,
    "completed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Attempt" (
    "id" SERIAL NOT NULL,
    "runId" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "model" TEXT,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "error" TEXT,
    "errorCode" TEXT,

    CONSTRAINT "Attempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TranscriptEntry" (
    "attemptId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "json" TEXT NOT NULL,

    CONSTRAINT "TranscriptEntry_pkey" PRIMARY KEY ("attemptId","position")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL,
    "number" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "title" TEXT NOT NULL,
    "base" TEXT,
    "attempts" INTEGER NOT NULL,
    "models" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "model" TEXT,
    "bare" BOOLEAN NOT NULL DEFAULT false,
    "agent" TEXT NOT NULL DEFAULT 'drydock',
    "mode" "Mode" NOT NULL DEFAULT 'code',
    "priority" "Priority" NOT NULL DEFAULT 'normal',
    "holdForReview" BOOLEAN NOT NULL DEFAULT false,
    "maxCost" DOUBLE PRECISION,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "previousId" TEXT,
    "status" "Status" NOT NULL DEFAULT 'queued',
    "step" TEXT,
    "cause" TEXT,
    "causeCode" TEXT,
    "resultId" TEXT,
    "lastEvent" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "endedAt" TIMESTAMPTZ(3),
    "steps" INTEGER NOT NULL DEFAULT 0,
    "inputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "cachedTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "outputTokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "cost" DOUBLE PRECISION DEFAULT 0,
    "origin" "Origin",
    "thread" INTEGER,
    "sourceCommit" TEXT,
    "readOutsider" BOOLEAN NOT NULL DEFAULT false,
    "branch" TEXT,
    "pushedHead" TEXT,
    "personPushed" BOOLEAN NOT NULL DEFAULT false,
    "pullNumber" INTEGER,
    "pullRequestUrl" TEXT,
    "pullState" "PullState",
    "ciHeld" BOOLEAN NOT NULL DEFAULT false,
    "installs" INTEGER NOT NULL DEFAULT 0,
    "ciRepairs" INTEGER NOT NULL DEFAULT 0,
    "conflictsJson" TEXT NOT NULL DEFAULT '[]',

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Report_taskId_idx" ON "Report"("taskId");

-- CreateIndex
CREATE INDEX "GitHubRequest_createdAt_idx" ON "GitHubRequest"("createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Errand_key_key" ON "Errand"("key");

-- CreateIndex
CREATE INDEX "Errand_tray_priority_id_idx" ON "Errand"("tray", "priority", "id");

-- CreateIndex
CREATE INDEX "Job_runId_idx" ON "Job"("runId");

-- CreateIndex
CREATE UNIQUE INDEX "User_login_key" ON "User"("login");

-- CreateIndex
CREATE UNIQUE INDEX "Repository_name_key" ON "Repository"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Repository_githubId_key" ON "Repository"("githubId");

-- CreateIndex
CREATE UNIQUE INDEX "Result_attemptId_key" ON "Result"("attemptId");

-- CreateIndex
CREATE UNIQUE INDEX "Message_requestKey_key" ON "Message"("requestKey");

-- CreateIndex
CREATE INDEX "Message_taskId_id_idx" ON "Message"("taskId", "id");

-- CreateIndex
CREATE INDEX "Run_taskId_id_idx" ON "Run"("taskId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Attempt_runId_number_key" ON "Attempt"("runId", "number");

-- CreateIndex
CREATE UNIQUE INDEX "Task_number_key" ON "Task"("number");

-- CreateIndex
CREATE UNIQUE INDEX "Task_resultId_key" ON "Task"("resultId");

-- CreateIndex
CREATE INDEX "Task_status_idx" ON "Task"("status");

-- CreateIndex
CREATE INDEX "Task_repositoryId_thread_idx" ON "Task"("repositoryId", "thread");

-- CreateIndex
CREATE INDEX "Task_repositoryId_pullNumber_idx" ON "Task"("repositoryId", "pullNumber");

-- CreateIndex
CREATE UNIQUE INDEX "Task_userId_idempotencyKey_key" ON "Task"("userId", "idempotencyKey");

-- AddForeignKey
ALTER TABLE "Report" ADD CONSTRAINT "Report_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "GitHubRequest" ADD CONSTRAINT "GitHubRequest_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Job" ADD CONSTRAINT "Job_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Job" ADD CONSTRAINT "Job_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "Attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Secret" ADD CONSTRAINT "Secret_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "BaseRun" ADD CONSTRAINT "BaseRun_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Result" ADD CONSTRAINT "Result_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "Attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ChangedFile" ADD CONSTRAINT "ChangedFile_resultId_fkey" FOREIGN KEY ("resultId") REFERENCES "Result"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Chunk" ADD CONSTRAINT "Chunk_resultId_fkey" FOREIGN KEY ("resultId") REFERENCES "Result"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Message" ADD CONSTRAINT "Message_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Event" ADD CONSTRAINT "Event_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_taskId_fkey" FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_parentId_fkey" FOREIGN KEY ("parentId") REFERENCES "Result"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_selectedId_fkey" FOREIGN KEY ("selectedId") REFERENCES "Result"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attempt" ADD CONSTRAINT "Attempt_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TranscriptEntry" ADD CONSTRAINT "TranscriptEntry_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "Attempt"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_repositoryId_fkey" FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_resultId_fkey" FOREIGN KEY ("resultId") REFERENCES "Result"("id") ON DELETE SET NULL ON UPDATE CASCADE;
