import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  { ...js.configs.recommended, files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { ...css.configs.recommended, files: ["**/*.css"], language: "css/css", rules: { ...css.configs.recommended.rules, "css/use-baseline": ["error", { available: "newly" }] } },
];
