-- Up Migration

-- AlterTable
ALTER TABLE "Notification" ADD COLUMN     "refusalJson" TEXT,
ADD COLUMN     "repositoryId" TEXT NOT NULL,
ADD COLUMN     "status" "Status" NOT NULL,
ALTER COLUMN "taskId" DROP NOT NULL;

-- AlterTable
ALTER TABLE "Repository" ADD COLUMN     "submodulesJson" TEXT NOT NULL DEFAULT '{}';

-- DropTable
DROP TABLE "TaskSubmodule";
