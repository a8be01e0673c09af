import "./app/no-eval.ts";
import "@fontsource-variable/inter/wght.css";
import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/choices.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api/client.ts";
import { App } from "./app/App.tsx";
import { Crash } from "./app/Crash.tsx";
import { formats } from "./ui/format.ts";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Crash>
        <App />
      </Crash>
    </QueryClientProvider>
  </StrictMode>,
);

// While the first answers are on their way, the page has nothing else to do.
setTimeout(formats);
