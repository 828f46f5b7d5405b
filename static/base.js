// The theme and the CSRF token. Loaded before the page is drawn, so that a dark page never flashes white.
{
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  });

  const token = () => document.querySelector("meta[name=csrf-token]");
  document.addEventListener("htmx:config:request", ({ detail }) => {
    detail.ctx.request.headers["X-CSRFToken"] = token().content;
  });
  // After a sign-in in another tab, the server refuses the old token and sends the new one.
  document.addEventListener("htmx:before:response", ({ detail }) => {
    token().content = detail.ctx.response.headers.get("X-CSRFToken") ?? token().content;
  });
}

// `exchange` is htmx's context of a request that failed.
function problemOf(exchange) {
  try {
    return JSON.parse(exchange.text).error;
  } catch {
    return "The server does not answer.";
  }
}
