// The parts of BigQuery's REST resources that nexus reads. 64-bit numbers arrive as text.

export interface Field {
  readonly name: string;
  readonly type: string;
  readonly mode?: string;
  readonly fields?: readonly Field[];
  readonly rangeElementType?: { readonly type: string };
}

interface Schema {
  readonly fields?: readonly Field[];
}

export interface Job {
  readonly status?: {
    readonly state?: string;
    readonly errorResult?: { readonly reason?: string; readonly message?: string };
  };
  readonly statistics?: {
    readonly dataMaskingStatistics?: { readonly dataMaskingApplied?: boolean };
    readonly rowLevelSecurityStatistics?: { readonly rowLevelSecurityApplied?: boolean };
    readonly query?: {
      readonly statementType?: string;
      readonly totalBytesBilled?: string;
      readonly totalBytesProcessed?: string;
      readonly totalBytesProcessedAccuracy?: string;
      readonly referencedTables?: readonly unknown[];
      readonly numDmlAffectedRows?: string;
      readonly schema?: Schema;
    };
  };
}

export interface ResultPage {
  readonly schema?: Schema;
  readonly rows?: readonly { readonly f: readonly { readonly v?: string | null }[] }[];
  readonly totalRows?: string;
  readonly pageToken?: string;
}

export interface Dataset {
  readonly location?: string;
  readonly defaultCollation?: string;
  readonly defaultTableExpirationMs?: string;
  readonly isCaseInsensitive?: boolean;
}

export interface TablePage {
  readonly tables?: readonly { readonly tableReference: { readonly tableId: string } }[];
  readonly nextPageToken?: string;
}

export interface Table {
  readonly type?: string;
  readonly schema?: Schema;
  readonly requirePartitionFilter?: boolean;
  /** With no `field`, it is by the time of loading. */
  readonly timePartitioning?: {
    readonly type?: string;
    readonly field?: string;
    readonly requirePartitionFilter?: boolean;
  };
  readonly rangePartitioning?: { readonly field?: string };
}

export interface DataPage {
  readonly rows?: readonly { readonly f: readonly { readonly v?: unknown }[] }[];
  readonly pageToken?: string;
}
