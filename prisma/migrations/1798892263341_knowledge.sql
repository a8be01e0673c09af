-- Up Migration

-- CreateEnum
CREATE TYPE "NoteState" AS ENUM ('proposed', 'accepted', 'rejected');

-- CreateTable
CREATE TABLE "Note" (
    "id" SERIAL NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "taskId" TEXT,
    "text" TEXT NOT NULL,
    "digest" TEXT,
    "state" "NoteState" NOT NULL,
    "decidedBy" TEXT,
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Note_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "McpServer" (
    "name" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "sealedAccess" TEXT NOT NULL,
    "everywhere" BOOLEAN NOT NULL,
    "repositoryIds" TEXT[],
    "offered" TEXT[],
    "allowed" TEXT[],

    CONSTRAINT "McpServer_pkey" PRIMARY KEY ("name")
);

-- CreateIndex
CREATE INDEX "Note_taskId_idx" ON "Note"("taskId");

-- CreateIndex
CREATE UNIQUE INDEX "Note_repositoryId_digest_key" ON "Note"("repositoryId", "digest");

-- A note goes with its repository, and outlives its task.
ALTER TABLE "Note"
  ADD FOREIGN KEY ("repositoryId") REFERENCES "Repository"("id") ON DELETE CASCADE,
  ADD FOREIGN KEY ("taskId") REFERENCES "Task"("id") ON DELETE SET NULL;
