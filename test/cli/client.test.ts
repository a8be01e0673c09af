// One Drydock serves all of these.
import "./client/tasks.ts";
import "./client/results.ts";
import "./client/logins.ts";
import "./client/mcp.ts";
import "./client/restart.ts";
