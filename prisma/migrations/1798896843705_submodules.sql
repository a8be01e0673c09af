-- Up Migration

-- CreateTable
CREATE TABLE "TaskSubmodule" (
    "taskId" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "TaskSubmodule_pkey" PRIMARY KEY ("taskId","name")
);
