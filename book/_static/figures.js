// Swap the frames of each interactive figure as its controls move.
// The frames were drawn in Python when the book was built; nothing is computed here.
document.addEventListener("DOMContentLoaded", () => {
  for (const figure of document.querySelectorAll(".lsq-live")) {
    const form = figure.querySelector("form");
    const stage = figure.querySelector(".lsq-stage");
    const problem = figure.querySelector(".lsq-problem");
    const folder = document.documentElement.dataset.content_root + figure.dataset.frames;
    const controls = [...form.querySelectorAll(".lsq-control")].map((row) => ({
      input: form.elements[row.dataset.name],
      texts: JSON.parse(row.dataset.texts),
      output: row.querySelector("output"),
    }));
    const frames = new Map();

    const state = () => controls.map((control) => Number(control.input.value));
    const number = (state) =>
      state.reduce((sum, index, i) => sum * controls[i].texts.length + index, 0);

    function load(n) {
      if (!frames.has(n)) {
        const script = document.createElement("script");
        const frame = new Promise((resolve, reject) => {
          script.onload = () => resolve(script.frame);
          script.onerror = () => reject(frames.delete(n));
        });
        frames.set(n, frame.finally(() => script.remove()));
        script.src = `${folder}${n}.js`;
        document.head.append(script);
      }
      return frames.get(n);
    }

    // Fetch ahead every state that one move would reach, the nearest first. It waits
    // for the controls to rest, so as to hold up neither a drag nor the picture's paint.
    let timer;
    function loadAhead() {
      clearTimeout(timer);
      timer = setTimeout(() => {
        const here = state();
        controls
          .flatMap(({ texts }, i) => texts.map((_, index) => ({ i, index })))
          .sort((a, b) => Math.abs(a.index - here[a.i]) - Math.abs(b.index - here[b.i]))
          .map(({ i, index }) => here.map((old, j) => (j === i ? index : old)))
          .forEach((there) => load(number(there)).catch(() => {}));
      }, 100);
    }

    async function update() {
      const here = state();
      controls.forEach(({ input, texts, output }, i) => {
        if (!output) return;
        output.value = texts[here[i]];
        input.setAttribute("aria-valuetext", texts[here[i]]);
      });
      stage.setAttribute("aria-busy", "true");
      const frame = await load(number(here)).catch(() => null);
      if (number(state()) !== number(here)) return; // the reader has moved on
      problem.textContent = frame ? "" : "This picture did not load. Move a control to try again.";
      if (!frame) return;
      stage.innerHTML = frame;
      stage.dataset.state = number(here);
      stage.removeAttribute("aria-busy");
      loadAhead();
    }

    form.addEventListener("input", update);
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const event of ["focusin", "pointerenter"]) {
      form.addEventListener(event, loadAhead, { once: true });
    }
  }
});
