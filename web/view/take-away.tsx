// Buttons that hand text to the reader.
import { useEffect, useState } from "preact/hooks";

interface Props {
  label: string;
  text(): string;
}

export function CopyButton({ label, text }: Props) {
  const [result, setResult] = useState<string>();
  useEffect(() => {
    if (!result) return;
    const timer = setTimeout(() => setResult(undefined), 2000);
    return () => clearTimeout(timer);
  }, [result]);
  const onClick = async () => setResult((await copy(text())) ? "Copied" : "Copying is not allowed here");
  return (
    <button type="button" aria-live="polite" onClick={onClick}>
      {result ?? label}
    </button>
  );
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP and framed artifact viewers have no clipboard API, but still honour the older command.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}

export function DownloadButton({ label, text, file }: Props & { file: string }) {
  const onClick = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text()], { type: "application/octet-stream" }));
    link.download = file;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  };
  return (
    <button type="button" onClick={onClick}>
      {label}
    </button>
  );
}
