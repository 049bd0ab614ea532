/** A picture that every provider takes: upright, and at most 1,568 pixels on its longer side. */
export interface ToolImage {
  mediaType: 'image/jpeg' | 'image/png';
  base64: string;
}

export interface ToolResult {
  text: string;
  images?: ToolImage[];
  isError: boolean;
}
