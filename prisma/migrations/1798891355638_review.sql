-- Up Migration

-- AlterEnum
ALTER TYPE "Artifact" ADD VALUE 'patchSinceRun';

-- AlterTable
ALTER TABLE "ChangedFile" ADD COLUMN     "mode" TEXT NOT NULL DEFAULT '100644',
ADD COLUMN     "newBlob" TEXT,
ADD COLUMN     "oldBlob" TEXT,
ADD COLUMN     "patchId" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "sinceRun" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Blob" (
    "resultId" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "Blob_pkey" PRIMARY KEY ("resultId","id")
);

-- AddForeignKey
ALTER TABLE "Blob" ADD CONSTRAINT "Blob_resultId_fkey" FOREIGN KEY ("resultId") REFERENCES "Result"("id") ON DELETE CASCADE ON UPDATE CASCADE;
