import { expect, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { Lineup } from "../../core/models/lineup.ts";

const lineupOf = (env, models?) => new Lineup(readConfig(env), { models });

test.for([
  [{ GEMINI_API_KEY: "a, b\n" }, { model: "google/gemini-2.5-pro", apiKeys: ["a", "b"] }],
  [
    {
      DRYDOCK_MODEL: "bedrock/m",
      AWS_ACCESS_KEY_ID: "id",
      AWS_SECRET_ACCESS_KEY: "s",
      AWS_DEFAULT_REGION: "eu-west-1",
    },
    { apiKeys: ["id:s:"], region: "eu-west-1" },
  ],
  [
    { DRYDOCK_MODEL: "azure/m", AZURE_API_KEY: "k", AZURE_RESOURCE_NAME: "mine" },
    { baseUrl: "https://mine.openai.azure.com" },
  ],
  [
    { DRYDOCK_MODEL: "vertex/m", DRYDOCK_MODEL_API_KEY: '{ "a": 1, "b": 2 }', GOOGLE_APPLICATION_CREDENTIALS: "" },
    { apiKeys: ['{ "a": 1, "b": 2 }'] },
  ],
  [
    { DRYDOCK_MODEL: "openai/m", OPENAI_API_KEY: "k", DRYDOCK_MODEL_PRICE: "3, 15, .3" },
    { price: { input: 3, output: 15, cachedInput: 0.3 } },
  ],
])("%j is enough", ([env, connection]) => {
  expect(lineupOf(env).require()).toMatchObject(connection);
});

test.for([
  [{ DRYDOCK_MODEL: "gpt-5" }, "DRYDOCK_MODEL: Write the model as provider/model"],
  [{ DRYDOCK_MODEL_2_API_KEY: "k" }, "Set DRYDOCK_MODEL_2 (provider/model) too"],
  [{ DRYDOCK_MODEL: "openai/m", DRYDOCK_MODEL_PRICE: "$3" }, "DRYDOCK_MODEL_PRICE: Expected US dollars"],
  [
    { DRYDOCK_MODEL: "openai/m", DRYDOCK_MODEL_CONTEXT_TOKENS: "32k" },
    "DRYDOCK_MODEL_CONTEXT_TOKENS: Expected a number",
  ],
  [{ DRYDOCK_MODEL: "openai/m", DRYDOCK_MODEL_2: "openai/m" }, "set twice"],
  [{ DRYDOCK_MODEL: "google/../files" }, "not the name of a Google model"],
  [{ DRYDOCK_MODEL: "bedrock/m", AWS_BEARER_TOKEN_BEDROCK: "k" }, "needs a region"],
  [{ DRYDOCK_MODEL: "vertex/m" }, "needs an API key"],
  [
    { DRYDOCK_MODEL: "vertex/m", GOOGLE_APPLICATION_CREDENTIALS: "/no/such.json" },
    "GOOGLE_APPLICATION_CREDENTIALS: ENOENT",
  ],
] as const)("%j is refused", ([env, message]) => {
  expect(() => lineupOf(env).require()).toThrow(message);
});

test("a key goes only to the address that it was given for", () => {
  const elsewhere = "http://127.0.0.1:1/v1";
  const lineup = lineupOf({ OPENAI_API_KEY: "usual" }, [
    { model: "compatible/a", baseUrl: "http://127.0.0.1:2/v1", apiKeys: ["own"] },
    { model: "compatible/b", baseUrl: elsewhere },
    { model: "openai/c", baseUrl: elsewhere },
  ]);
  expect(lineup.require("compatible/other")).toMatchObject({ baseUrl: "http://127.0.0.1:2/v1", apiKeys: ["own"] });
  expect(lineup.require("compatible/b").apiKeys).toBeUndefined();
  expect(() => lineup.require("openai/c")).toThrow("needs an API key");
});

test("a model on the usual key stays there when another of its provider is saved", () => {
  const proxied = { model: "openai/b", baseUrl: "http://127.0.0.1:1/v1", apiKeys: ["own"] };
  const lineup = lineupOf({ OPENAI_API_KEY: "usual" }, [{ model: "openai/a" }, proxied]);
  expect(lineup.require()).toMatchObject({ baseUrl: undefined, apiKeys: ["usual"] });
});
