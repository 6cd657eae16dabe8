// Dragging pans, and Ctrl with the wheel or two fingers zoom. The browser does the rest of the scrolling.

export function listenForGestures(viewport, zoomBy) {
  const on = (type, listener) => viewport.addEventListener(type, listener, { passive: false });
  on("pointermove", (event) => {
    if (event.buttons !== 1 || event.pointerType !== "mouse" || event.target.closest(".node")) return;
    getSelection().removeAllRanges();
    viewport.scrollBy(-event.movementX, -event.movementY);
  });
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 20) / 120), event.clientX, event.clientY);
  });

  let spread = 0;
  const spreadOf = ([a, b]) => (b ? Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) : 0);
  on("touchstart", (event) => { spread = spreadOf(event.touches); });
  on("touchmove", (event) => {
    const [a, b] = event.touches;
    if (!b || !spread) return;
    if (event.cancelable) event.preventDefault();
    zoomBy(spreadOf(event.touches) / spread, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    spread = spreadOf(event.touches);
  });
}
