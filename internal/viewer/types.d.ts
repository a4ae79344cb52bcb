// What the server sends. A shared file may lack any text, so little is required.

interface RunRow {
  uid: string; name: string; automation: string; phase: string; created: number;
  reason?: string; outcome?: string; message?: string; mode?: string;
  seconds?: number; repairs?: number; tokens?: number; cost?: string;
}

interface Usage { modelCalls?: number; inputTokens?: number; outputTokens?: number; cost?: string }
interface ScriptRef { name: string; digest?: string }
interface Waiting { id: string; approval?: boolean; message: string; screenshot?: string; until: string }

interface Item { item: string; phase: string; uid?: string; reason?: string; outcome?: string; message?: string; output?: unknown; files?: unknown[] }

interface Run {
  metadata: { name?: string; namespace?: string; uid?: string; creationTimestamp?: string; labels?: Record<string, string> };
  spec: { automationRef: { name?: string }; cancel?: boolean; dryRun?: boolean; responses?: { id: string }[]; item?: { name: string } };
  status?: {
    phase?: string; reason?: string; message?: string; outcome?: string; mode?: string; waiting?: Waiting;
    items?: { total: number; succeeded: number; failed: number; active: number; pending: number };
    startTime?: string; completionTime?: string; retryTime?: string; script?: ScriptRef; learned?: ScriptRef;
    output?: unknown; files?: { name: string; size: number; sha256: string }[]; usage?: Usage; recoveries?: Record<string, number>;
  };
}

interface Revision extends ScriptRef { source: string; run: string; time: string; review?: string; rolledBack?: string }

interface AutomationView {
  prompt: string;
  status: { activeScript?: ScriptRef; source?: string; revisions?: Revision[] };
  insights: { fragile: { title: string; reached: number; failed?: number; recoveries?: Record<string, number> }[] };
}

interface ScriptComparison {
  from: ScriptRef; reasons: string[];
  changes: { kind: string; where: string; fields?: { name: string; old?: unknown; new?: unknown }[] }[];
}

interface Size { width: number; height: number }
interface Box extends Size { x: number; y: number }
interface PageElement { role?: string; tag?: string; name?: string; near?: string; origin?: string; box?: Box; score?: number; why?: string }

/** The data of each kind is described in docs/trace.md. */
interface TraceEvent { at: number; kind: string; step?: number; tab?: string; redacted?: boolean; data?: any }

interface Step {
  step: number; position?: string; task?: string; tab?: string; frame?: string; action?: string; intent?: string;
  from: number; to: number; class: string; viewport?: Size; structure?: number; events?: number[];
  before?: string; after?: string; beforeStale?: boolean; afterStale?: boolean; beforeAt?: number; afterAt?: number;
  proposal?: {
    action?: string; target?: unknown; values?: string[]; element?: PageElement; rivals?: PageElement[];
    candidates?: number; confidence?: number; evidence?: string; rung?: string;
  };
  decision?: { risk?: string; why?: string; checks?: string[]; verdict?: string; because?: string };
  result?: {
    ms: number; skipped?: boolean; dispatched?: boolean; url?: string; changed?: string[]; repeatable?: boolean;
    outcome?: string; reason?: string; error?: string;
  };
}

interface Trace { attempt: number; attempts?: number[]; events: TraceEvent[]; steps: Step[]; missing?: string[]; failure: number }

interface RunComparison {
  first: number;
  rows: { a: Step | null; b: Step | null; differences: { what: string; a: string; b: string; diverges: boolean }[] }[] | null;
  sides: { run: RunRow; attempt: number; missing: string[] | null }[];
}
