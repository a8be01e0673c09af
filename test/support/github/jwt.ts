import { createPublicKey, verify } from "node:crypto";
import { z } from "zod";
import { type Call, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { App } from "./records.ts";

/** The calls that take an app's JWT and nothing else. No other call takes one. */
export const JWT_PATH = /^\/app(\/|$)|^\/repos\/[^/]+\/[^/]+\/installation$/;

const Header = z.object({ alg: z.literal("RS256") });
const Claims = z.object({ iss: z.coerce.string(), iat: z.int(), exp: z.int() });

const undecodable = () => refusal(401, "A JSON web token could not be decoded");

export function authenticateApp(hub: Hub, authorization = ""): App {
  const [, header = "", claims = "", signature = ""] =
    /^bearer ([\w-]+)\.([\w-]+)\.([\w-]+)$/i.exec(authorization) ?? [];
  decode(Header, header);
  const { iss, iat, exp } = decode(Claims, claims);
  const app = hub.apps.find(({ id, client_id }) => iss === String(id) || iss === client_id);
  if (!app) throw refusal(404, "Integration not found");
  const signed = Buffer.from(`${header}.${claims}`);
  if (!verify("sha256", signed, createPublicKey(app.pem), Buffer.from(signature, "base64url"))) throw undecodable();

  // The real time, because moving the fake's clock stands for time that passes for the signer too.
  const now = Date.now() / 1000;
  if (iat > now) {
    throw refusal(
      401,
      "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
    );
  }
  if (exp <= now) {
    throw refusal(
      401,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    );
  }
  if (exp > now + 600) throw refusal(401, "'Expiration time' claim ('exp') is too far in the future");
  return app;
}

export function appOf({ app }: Call): App {
  if (!app) throw undecodable();
  return app;
}

function decode<Schema extends z.ZodType>(schema: Schema, part: string): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(Buffer.from(part, "base64url").toString()));
  } catch {
    throw undecodable();
  }
}
