export async function load(url: URL): Promise<BufferSource> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered HTTP ${response.status}; pass the address of bpmn.wasm to init()`);
  return response.arrayBuffer();
}
