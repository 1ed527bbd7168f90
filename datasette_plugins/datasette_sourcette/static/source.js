// The file page: where one is in it, marked lines, colours for the rest of a long file, and wrapping.
(() => {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const code = document.getElementById("sc-code");

  const LINES = /^#L(\d+)(?:-L(\d+))?$/;

  // A preview has no lines, so a link to one is meant for the source.
  const preview = document.getElementById("sc-preview");
  if (preview && LINES.test(location.hash)) location.replace(preview.dataset.source + location.hash);

  // On a narrow screen, start at the middle of the local graph, where the file is.
  const local = document.querySelector(".sc-local")?.parentElement;
  if (local) local.scrollLeft = (local.scrollWidth - local.clientWidth) / 2;

  function scrollToMiddle(list, item) {
    const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 2;
  }

  const ownEntry = document.querySelector(".sc-files [aria-current]");
  if (ownEntry) scrollToMiddle(ownEntry.parentElement, ownEntry);

  if (!code) return;
  const numberOf = (part) => Number(part.closest("div").id.slice(1));

  // The definitions that hold the line being read, in the bar above the source and in the outline.

  const outline = [...document.querySelectorAll("[data-lines]")].map((item) => {
    const [first, last] = item.dataset.lines.split(" ").map(Number);
    return { item, first, last };
  });

  function showEnclosing() {
    // A line that an address names is scrolled to three tenths of the way down the window.
    const line = document.elementFromPoint(code.getBoundingClientRect().left + 2, 0.3 * innerHeight + 10)?.closest("#sc-code div");
    const number = line && scrollY ? numberOf(line) : 0;
    const holding = outline.filter(({ first, last }) => first <= number && number <= last).map(({ item }) => item);
    document.getElementById("sc-enclosing").textContent = holding.map((item) => ` › ${item.querySelector("a").textContent}`).join("");
    const [before, innermost] = [document.querySelector("[data-lines][aria-current]"), holding.at(-1)];
    if (before === innermost) return;
    before?.removeAttribute("aria-current");
    innermost?.setAttribute("aria-current", "location");
    if (innermost && !innermost.parentElement.matches(":hover")) scrollToMiddle(innermost.parentElement, innermost);
  }
  addEventListener("scroll", showEnclosing, { passive: true });

  // A click on a line's number marks it, and with Shift all the lines from the marked one.

  function markRange() {
    for (const line of code.querySelectorAll(".sc-marked")) line.classList.remove("sc-marked");
    const [, first, last] = location.hash.match(LINES) ?? [];
    if (!last) return [];
    const lines = [...code.querySelectorAll("div")].filter((line) => numberOf(line) >= first && numberOf(line) <= last);
    for (const line of lines) line.classList.add("sc-marked");
    return lines;
  }

  code.addEventListener("click", (event) => {
    const marked = location.hash.match(LINES);
    if (!event.shiftKey || !marked || !event.target.matches("div > a")) return;
    event.preventDefault();
    const ends = [Number(marked[1]), numberOf(event.target)];
    location.hash = `L${Math.min(...ends)}-L${Math.max(...ends)}`;
  });
  addEventListener("hashchange", markRange);
  markRange()[0]?.scrollIntoView();

  // The colours that the server had no time for. They go in as their lines come near the window.

  async function addColors() {
    code.setAttribute("aria-busy", "true");
    const { markup } = await fetch(code.dataset.colors).then((response) => response.json()).catch(() => ({}));
    code.removeAttribute("aria-busy");
    if (!markup) return;
    const first = numberOf(code.querySelector("code"));
    const observer = new IntersectionObserver((entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        observer.unobserve(target);
        for (const line of target.querySelectorAll("code")) {
          const colored = element("code", { innerHTML: markup[numberOf(line) - first] ?? "" });
          const inUse = line.querySelector("[aria-describedby]") || line.contains(document.activeElement);
          if (!inUse && colored.textContent === line.textContent) line.replaceWith(colored);
        }
      }
    }, { rootMargin: "1500px 0px" });
    for (const block of code.children) observer.observe(block);
  }
  if (code.dataset.colors) addColors();

  // Wrapping, which is remembered from file to file.

  const toggle = document.getElementById("sc-wrap");
  function wrap(on) {
    code.classList.toggle("sc-wrap", on);
    toggle.ariaCurrent = on ? "true" : null;
  }
  if (localStorage.getItem("sourcette.wrap") === "true") wrap(true);
  toggle.addEventListener("click", (event) => {
    event.preventDefault();
    wrap(!code.classList.contains("sc-wrap"));
    localStorage.setItem("sourcette.wrap", code.classList.contains("sc-wrap"));
  });
})();
