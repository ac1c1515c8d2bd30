// Lists what is wrong with the page as it is laid out now. A sheet of paper cannot scroll.
(isPaper) => {
  const faults = [];
  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const range = document.createRange();
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter((box) => box.width > 0);
    if (node.data.trim() && node.parentElement.checkVisibility()) boxes.forEach((box) => texts.push({ node, box, words: node.data.trim().slice(0, 40) }));
  }

  const isWithin = (box, frame, slack) =>
    box.left >= frame.left - 1 && box.right <= frame.right + 1 && box.top >= frame.top - slack && box.bottom <= frame.bottom + slack;
  const rgb = (colour) => colour.match(/[\d.]+/g).map(Number);
  const behind = (element) => {
    if (!element) return [255, 255, 255];
    const [red, green, blue, alpha = 1] = rgb(getComputedStyle(element).backgroundColor);
    return behind(element.parentElement).map((under, at) => alpha * [red, green, blue][at] + (1 - alpha) * under);
  };
  // WCAG 2's relative luminance.
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const level = colour[at] / 255;
      return sum + weight * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
    }, 0);

  for (const { node, box, words } of texts) {
    const element = node.parentElement;
    for (let frame = element; frame !== document.body; frame = frame.parentElement) {
      const overflow = getComputedStyle(frame).overflowX;
      if (overflow === "auto" && !isPaper) break;
      const bounds = overflow !== "visible" || frame.matches("section, td, th, main");
      if (bounds && !isWithin(box, frame.getBoundingClientRect(), box.height / 4)) faults.push(`clipped: ${words}`);
    }
    const style = getComputedStyle(element);
    const [dark, light] = [rgb(element instanceof SVGElement ? style.fill : style.color), behind(element)].map(luminance).sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.push(`faint: ${words}`);
    if (!isPaper && box.height < 10) faults.push(`tiny: ${words}`);
  }

  // A font's box is taller than its letters, so neighbouring lines may share a little of it.
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  texts.forEach((one, at) => {
    for (const other of texts.slice(0, at)) {
      const [a, b] = [one.box, other.box];
      const isOver = shared(a, b, "left", "right") > 1 && shared(a, b, "top", "bottom") > 0.35 * Math.min(a.height, b.height);
      if (isOver && one.node !== other.node) faults.push(`overlap: ${one.words} / ${other.words}`);
    }
  });

  for (const cell of document.querySelectorAll("td.bar")) {
    const isZero = /^0(\.0)?%$/.test(cell.previousElementSibling.textContent);
    const width = cell.firstElementChild?.getBoundingClientRect().width ?? 0;
    if (cell.checkVisibility() && isZero !== width < 1) faults.push(`bar: ${cell.parentElement.textContent.trim()}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const frame of document.querySelectorAll(".scroll")) {
    frame.scrollLeft = frame.scrollWidth;
    if (frame.querySelector("tbody th").getBoundingClientRect().left < frame.getBoundingClientRect().left - 1) faults.push("the matrix loses its names");
    frame.scrollLeft = 0;
  }
  return faults;
};
