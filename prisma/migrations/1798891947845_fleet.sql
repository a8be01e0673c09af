-- Up Migration

-- AlterTable
ALTER TABLE "Job" ADD COLUMN     "admitted" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "line" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "queuedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
ADD COLUMN     "turn" INTEGER NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "Worker" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "running" INTEGER NOT NULL,
    "slots" INTEGER NOT NULL,
    "cores" INTEGER NOT NULL,
    "memoryMb" INTEGER NOT NULL,
    "freeMemoryMb" INTEGER,
    "freeDiskMb" INTEGER NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "idleAt" TIMESTAMPTZ(3),

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Duty" (
    "name" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "heldUntil" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Duty_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Pace" (
    "name" TEXT NOT NULL,
    "nextAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Pace_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "SharedSnapshot" (
    "reference" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "factsJson" TEXT NOT NULL,
    "builtAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "SharedSnapshot_pkey" PRIMARY KEY ("reference")
);

-- CreateIndex
CREATE INDEX "SharedSnapshot_repositoryId_idx" ON "SharedSnapshot"("repositoryId");
