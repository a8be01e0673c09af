import { z } from "zod";

export const positive = z.coerce.number({ error: "Expected a number." }).positive();
export const whole = positive.int();
export const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));
