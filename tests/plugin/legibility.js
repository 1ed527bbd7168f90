// Returns what is hard to read on a page: text under 11 px, and text that lies over other text.
() => {
  const problems = [];

  // The part of an element's content that is not cut off by it or by what holds it.
  const windows = new Map();
  function windowOf(element) {
    if (!element) return { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
    if (!windows.has(element)) {
      const outer = windowOf(element.parentElement);
      const clips = getComputedStyle(element).overflowX !== "visible";
      windows.set(element, clips ? shared(outer, element.getBoundingClientRect()) : outer);
    }
    return windows.get(element);
  }

  const shared = (a, b) => ({
    left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
  });
  const isAtLeast = (box, width, height) => box.right - box.left >= width && box.bottom - box.top >= height;

  const boxes = [];
  const walker = document.createTreeWalker(document.querySelector(".sc") ?? document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [text, holder] = [walker.currentNode.data.trim(), walker.currentNode.parentElement];
    if (!text || !holder.checkVisibility({ contentVisibilityAuto: true })) continue;
    const size = parseFloat(getComputedStyle(holder).fontSize) * (holder.getScreenCTM?.().a ?? 1);
    if (size < 11) problems.push(`${size.toFixed(1)} px: ${text}`);
    const range = new Range();
    range.selectNodeContents(walker.currentNode);
    for (const line of range.getClientRects()) {
      const box = shared(line, windowOf(holder));
      if (isAtLeast(box, 2, 2)) boxes.push({ ...box, text, range });
    }
  }

  // Lines of text have some room above and below their letters, which may be shared.
  boxes.sort((a, b) => a.top - b.top);
  boxes.forEach((box, place) => {
    for (let next = place + 1; boxes[next]?.top < box.bottom; next++) {
      const other = boxes[next];
      // Text that ends in an ellipsis has two boxes.
      if (other.range !== box.range && isAtLeast(shared(box, other), 2, 5)) problems.push(`"${box.text}" overlaps "${other.text}"`);
    }
  });
  if (document.documentElement.scrollWidth > innerWidth) problems.push("the page is wider than the window");
  return problems;
}
