-- Up Migration

-- CreateTable
CREATE TABLE "DailyUsage" (
    "day" DATE NOT NULL,
    "userId" TEXT NOT NULL,
    "repositoryId" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "steps" INTEGER NOT NULL,
    "inputTokens" DOUBLE PRECISION NOT NULL,
    "cachedTokens" DOUBLE PRECISION NOT NULL,
    "outputTokens" DOUBLE PRECISION NOT NULL,
    "cost" DOUBLE PRECISION NOT NULL,
    "unpricedCalls" INTEGER NOT NULL,

    CONSTRAINT "DailyUsage_pkey" PRIMARY KEY ("day","userId","repositoryId","model")
);

-- CreateTable
CREATE TABLE "CoolDown" (
    "route" TEXT NOT NULL,
    "pausedUntil" TIMESTAMPTZ(3) NOT NULL,
    "benchedUntil" TIMESTAMPTZ(3) NOT NULL,
    "reason" TEXT NOT NULL,

    CONSTRAINT "CoolDown_pkey" PRIMARY KEY ("route")
);
