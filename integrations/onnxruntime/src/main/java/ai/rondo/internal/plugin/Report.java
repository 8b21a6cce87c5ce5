package ai.rondo.internal.plugin;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * Where a session tells the caller what it claimed. It holds no weights, and is collected once the
 * caller drops it.
 */
public final class Report {
  /** A partition's nodes, and the count of its runs. */
  public record Entry(List<String> nodes, LongAdder runs) {
    Entry(List<String> nodes) {
      this(nodes, new LongAdder());
    }
  }

  private static final AtomicLong NEXT_ID = new AtomicLong();
  private static final Set<Report> LIVE = Collections.newSetFromMap(new WeakHashMap<>());

  private final long id = NEXT_ID.getAndIncrement();
  private volatile List<Entry> entries = List.of();

  private Report() {}

  /** Returns an empty report. */
  public static synchronized Report create() {
    Report report = new Report();
    LIVE.add(report);
    return report;
  }

  /** Sets the partitions of the report with this id, unless it has been collected. */
  static synchronized void show(long id, List<Entry> entries) {
    for (Report report : LIVE) {
      if (report.id == id) {
        report.entries = entries;
      }
    }
  }

  /** Returns the number by which a session finds this report. */
  public long id() {
    return id;
  }

  /** Returns the latest session's partitions. */
  public List<Entry> entries() {
    return entries;
  }
}
