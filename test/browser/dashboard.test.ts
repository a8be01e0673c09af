// One Drydock and one browser serve all of these, in this order. The first counts every task in the list.
import "./dashboard/home.ts";
import "./dashboard/task.ts";
import "./dashboard/review.ts";
import "./dashboard/results.ts";
import "./dashboard/environments.ts";
import "./dashboard/knowledge.ts";
import "./dashboard/large.ts";
import "./dashboard/automations.ts";
import "./dashboard/decisions.ts";
import "./dashboard/terminal.ts";
import "./dashboard/notifications.ts";
