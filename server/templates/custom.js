// Solara puts a script of this name before its own, so these listeners come before Solara's.
// That one closes the connection before the visitor has answered, and Stay would give a dead page.
// So it is held back, and is run once the page really goes.
{
  // A page that has lost its connection reloads itself, and must not ask.
  const hasWorkToLose = () => document.querySelector("[data-unsaved]") && solara.debug.connectionStatus === "connected";
  addEventListener("beforeunload", (event) => {
    if (!event.isTrusted || !hasWorkToLose()) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  });
  addEventListener("pagehide", () => hasWorkToLose() && dispatchEvent(new Event("beforeunload")));
}
