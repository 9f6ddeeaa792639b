// The files that the build turns into modules.

declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "*.yaml" {
  const text: string;
  export default text;
}

declare module "*.wasm?url" {
  const url: string;
  export default url;
}
