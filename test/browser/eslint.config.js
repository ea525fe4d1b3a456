import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { "eqeqeq": "error", "no-shadow": "error", "prefer-const": "error",
    "max-len": ["error", 100] } },
  { languageOptions: { globals: globals.browser } },
  { files: ["test/**"], languageOptions: { globals: globals.node } },
  {
    // Names come from the program that was checked, so they must never be parsed as markup.
    files: ["command/**"],
    rules: {
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
];
