// The core keeps these lists itself, as each stands beside its enum or its reader. The build fails unless the core
// has a list of that name with exactly these words. A remark after the name tells lists of one name apart.
import type * as document from "./documents.js";
import type * as protocol from "./protocol.js";
import type * as report from "./report-document.js";

type Item<List extends readonly unknown[] | undefined> = NonNullable<List>[number];

export interface CoreWords {
  kScopeNames: document.Scope;
  kExtraColumnsNames: document.TableDeclaration["extra_columns"];
  kHazardNames: document.HazardCode;
  "kKeys of a snapshot": keyof document.Snapshot;
  kErrorKeys: keyof document.SnapshotError;
  "kKeys of the options": keyof document.SavedPlan["options"] | "stamp";
  kSkipNames: Item<document.PlanSettings["skip"]>;
  kEntryKeys: keyof Item<document.SavedPlan["tables"]>;
  kChangeStateNames: report.ChangeState;
  kChangeKindNames: report.Change["kind"];
  kOperationNames: report.Change["operation"];
  kOriginNames: report.Change["origin"];
  kHazardOutcomeNames: report.Hazard["outcome"];
  kPhaseNames: report.Failure["phase"];
  kFailureTypes: report.Failure["type"];
  kPurposeNames: Item<report.Step["purposes"]>;
  kProbeKindNames: report.Probe["kind"];
  kStatementOutcomeNames: Item<report.TableReport["statement_outcomes"]>;
  "kKeys of lint": keyof protocol.LintConfig | "tables";
  kLintRuleNames: protocol.LintRule;
  kLintLevelNames: protocol.LintLevel;
  kNamingNames: protocol.LintSettings["naming"];
  kProgressNames: protocol.Standing["state"];
  kExtraNames: protocol.Extra | protocol.OwnExtra;
  kEditNames: protocol.Edit["kind"];
}
