-- Up Migration

-- AlterTable
ALTER TABLE "Result" ADD COLUMN     "guarded" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "interim" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Message" ADD COLUMN     "imageIds" INTEGER[] DEFAULT ARRAY[]::INTEGER[];

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "afterEvent" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "permits" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "Attempt" ADD COLUMN     "cost" DOUBLE PRECISION NOT NULL DEFAULT 0,
ADD COLUMN     "steps" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "tokens" DOUBLE PRECISION NOT NULL DEFAULT 0;

-- CreateTable
CREATE TABLE "Image" (
    "id" SERIAL NOT NULL,
    "taskId" TEXT NOT NULL,
    "mediaType" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Image_pkey" PRIMARY KEY ("id")
);
