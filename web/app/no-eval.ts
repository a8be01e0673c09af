import { config } from "zod";

// zod tries `eval` as it builds a schema, which the content security policy reports. So this is imported first.
config({ jitless: true });
