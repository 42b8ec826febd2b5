// Typesets formulas with MathJax 3.2.2, as JupyterLab 4 does. mathjax/ holds two files of that release, unchanged.
// Left out of TeX: links and styles, which could act on the page; whatever hides text; and whatever loads more.
const LEFT_OUT = ["html", "unicode", "bbox", "action", "noerrors", "require", "autoload"];
// The commonest of those that KaTeX adds, which sets the notebooks of VS Code.
const KATEX_MACROS = {
  argmax: "\\operatorname*{arg\\,max}",
  argmin: "\\operatorname*{arg\\,min}",
  bm: "\\boldsymbol",
  R: "\\mathbb{R}",
};
let loading;

function load() {
  window.MathJax = {
    startup: { typeset: false },
    options: { enableMenu: false },
    tex: {
      packages: { "[-]": LEFT_OUT },
      macros: { require: ["", 1], bbox: ["{#2}", 2, ""], ...KATEX_MACROS },
      formatError(_jax, error) {
        throw error;
      },
    },
  };
  return new Promise((onload, fail) => {
    const src = new URL("mathjax/tex-svg-full.js", import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror: fail }));
  })
    .then(() => MathJax.startup.promise)
    .then(() => document.head.append(MathJax.svgStylesheet()));
}

// A formula that cannot be typeset stays as it was typed.
export async function typeset(page) {
  const formulas = page.querySelectorAll("code[data-tex]");
  if (!formulas.length) return;
  await (loading ??= load()).catch(() => (loading = null));
  if (!loading) return;
  MathJax.startup.getComponents(); // anew, so that one student's macros never reach the next student's answer
  for (const formula of formulas) {
    try {
      formula.replaceWith(MathJax.tex2svg(formula.dataset.tex, { display: "display" in formula.dataset }));
    } catch (error) {
      formula.title = error.message;
    }
  }
}
