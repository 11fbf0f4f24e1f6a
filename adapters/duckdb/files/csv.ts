import { groupBy } from "../../../sql/group.js";
import { columnKey, type Scan, type ScanColumn, type SourceFile } from "./file.js";
import { type Header, readHeader } from "./header.js";
import { areClean, readCopies, readOriginals } from "./read-csv.js";
import { accepted, type Reading } from "./reading.js";
import { tidyRows } from "./rows.js";

/** Columns with no name are left out, and a repeated name gets a number. */
function namedColumns({ names }: Header): ScanColumn[] {
  const taken = new Set(names.map(columnKey));
  const seen = new Set<string>();
  return names.flatMap((written, index) => {
    if (written === "") return [];
    let name = written;
    if (seen.has(columnKey(written))) for (let n = 2; taken.has(columnKey(name)); n++) name = `${written}_${n}`;
    seen.add(columnKey(written));
    taken.add(columnKey(name));
    return [{ name, kind: "text" as const, value: `c${index}` }];
  });
}

/** DuckDB reads clean files where they lie. Any other is parsed here, into a clean copy or a refusal. */
export async function scanCsv(reading: Reading, files: readonly SourceFile[]): Promise<Scan[]> {
  const headed: { file: SourceFile; header: Header; direct: boolean }[] = [];
  for (const file of files) {
    const found = await readHeader(reading, file);
    if (found) headed.push({ file, ...found });
  }
  const scans: Scan[] = [];
  for (const group of groupBy(headed, ({ header, direct }) => JSON.stringify([header, direct]))) {
    const [{ header, direct }] = group;
    const alike = group.map(({ file }) => file);
    const clean = await accepted(direct ? alike : [], (some) => areClean(reading, some, header));
    const copies: SourceFile[] = [];
    for (const file of alike.filter((one) => !clean.has(one))) {
      copies.push(await reading.copies.write(file, tidyRows(reading, file, header), reading.signal));
    }
    const columns = namedColumns(header);
    scans.push({ files: [...clean], from: readOriginals(reading, [...clean], header), columns });
    scans.push({ files: copies, from: readCopies(copies, header), columns });
  }
  return scans.filter((scan) => scan.files.length > 0);
}
