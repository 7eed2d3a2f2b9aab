const KEY = '"MESSAGE"';
const COMPLETE_MESSAGE = /("MESSAGE" ?: ?)\[([\s\d,]+)\]/g;
const INCOMPLETE_MESSAGE = /^"MESSAGE"[ :]*(\[[\s\d,]*)?$/;
/** journald splits a service's lines at 48 KiB, and journalctl prints each byte as up to seven characters. */
const MAX_MESSAGE_LENGTH = 48 * 1024 * 7;

function decodeMessage(_: string, key: string, numbers: string): string {
  const message = Buffer.from(numbers.split(',').map(Number)).toString();
  // json-pretty prints one number per line. Those line breaks are kept, so that later line numbers stay correct.
  return key + JSON.stringify(message) + numbers.replace(/[^\n]+/g, '');
}

/** `journalctl -o json` prints a message with a colour code as an array of bytes. This turns it back into text. */
export async function* decodeJournalBytes(chunks: AsyncIterable<string>): AsyncIterable<string> {
  let pending = '';
  for await (const chunk of chunks) {
    let text = pending + chunk;
    // The next chunk may complete the key, or the list.
    let end = Math.max(0, text.length - KEY.length);
    // The opening quote is left out for speed, because the search would otherwise pause at every quote.
    if (text.includes(KEY.slice(1))) {
      text = text.replace(COMPLETE_MESSAGE, decodeMessage);
      const last = text.lastIndexOf(KEY);
      const isIncomplete =
        last >= 0 && text.length - last < MAX_MESSAGE_LENGTH && INCOMPLETE_MESSAGE.test(text.slice(last));
      end = isIncomplete ? last : Math.max(0, text.length - KEY.length);
    }
    pending = text.slice(end);
    yield text.slice(0, end);
  }
  yield pending;
}
