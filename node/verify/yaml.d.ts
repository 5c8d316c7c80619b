// The bundler reads YAML as text.
declare module "*.yaml" {
  const text: string;
  export default text;
}
