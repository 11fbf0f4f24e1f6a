import { Args } from "@oclif/core";
import { describeDiagnosis } from "../ui/doctor.js";
import { resultInScope } from "../ui/remedies.js";
import { NexusCommand } from "./base.js";
import { rangeFlags } from "./flags.js";

export class Doctor extends NexusCommand {
  static override summary = "Find where rows went missing or doubled, and the command that mends it.";
  static override description =
    "Compares each source, the rows that its watermark selects, and what has been absorbed. It writes nothing, but it " +
    "reads the whole source unless --from and --to bound it. Exits 3 when data is missing or wrong.";
  static override strict = false;
  static override args = {
    name: Args.string({ ignoreStdin: true, description: "Sources and facts. By default all." }),
  };
  static override flags = rangeFlags;
  static override examples = [
    { description: "Check everything", command: "nexus doctor" },
    { description: "Why is January's total wrong?", command: "nexus doctor orders --from 2026-01-01 --to 2026-02-07" },
  ];

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Doctor);
    const diagnosis = await this.call(flags, (nexus) =>
      nexus.doctor(argv.map(String), { from: flags.from, to: flags.to }),
    );
    this.print(flags, resultInScope(diagnosis, flags), describeDiagnosis);
    if (!diagnosis.ok) this.answerNo();
  }
}
