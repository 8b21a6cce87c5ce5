package ai.rondo.flink;

import ai.rondo.Session;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A serialisable recipe for a session, which Flink sends to the workers with the job. Each worker
 * JVM opens the session once, however many subtasks and functions use it, and drops it when the
 * last of them closes.
 */
public final class SharedSession implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Entry> OPEN = new ConcurrentHashMap<>();

  /** Opens a session on a worker. */
  @FunctionalInterface
  public interface Opener extends Serializable {
    /**
     * Opens the session, from a file that every worker has or from bytes that this object holds.
     */
    Session open();
  }

  private record Entry(Session session, int users) {}

  private final UUID id = UUID.randomUUID();
  private final Opener opener;

  private SharedSession(Opener opener) {
    this.opener = opener;
  }

  /** Returns a session that each worker opens in this way when it first needs it. */
  public static SharedSession of(Opener opener) {
    return new SharedSession(Objects.requireNonNull(opener, "opener"));
  }

  Session acquire() {
    return OPEN.compute(
            id,
            (key, entry) ->
                entry == null
                    ? new Entry(opener.open(), 1)
                    : new Entry(entry.session, entry.users + 1))
        .session;
  }

  void release() {
    OPEN.computeIfPresent(
        id, (key, entry) -> entry.users == 1 ? null : new Entry(entry.session, entry.users - 1));
  }
}
