-- Up Migration

-- CreateEnum
CREATE TYPE "Service" AS ENUM ('slack', 'discord', 'feishu', 'webhook');

-- CreateTable
CREATE TABLE "Destination" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "service" "Service" NOT NULL,
    "host" TEXT NOT NULL,
    "sealedAccess" TEXT NOT NULL,
    "statuses" "Status"[],
    "repositoryIds" TEXT[],
    "quietJson" TEXT,
    "site" TEXT NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "lastTriedAt" TIMESTAMPTZ(3),
    "lastError" TEXT,

    CONSTRAINT "Destination_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notification" (
    "id" UUID NOT NULL,
    "destinationId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "tries" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Notification_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "Destination_name_key" ON "Destination"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Notification_destinationId_taskId_key" ON "Notification"("destinationId", "taskId");

-- AddForeignKey
ALTER TABLE "Notification" ADD CONSTRAINT "Notification_destinationId_fkey" FOREIGN KEY ("destinationId") REFERENCES "Destination"("id") ON DELETE CASCADE ON UPDATE CASCADE;
