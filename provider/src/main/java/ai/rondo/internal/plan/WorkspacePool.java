package ai.rondo.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A session's idle workspaces: its cache of recordings by program and input shapes. It is bounded
 * in number for each program, and in bytes for all of them together.
 */
public final class WorkspacePool {
  static final int MAX_PER_PROGRAM = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());

  /** The most bytes that a session keeps in idle workspaces. */
  public static final long MAX_BYTES = Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);

  /** The most recently used is last. */
  private final List<Workspace> idle = new ArrayList<>();

  private long bytes;

  /** Returns an idle workspace of the program's that fits these inputs, if there is one. */
  synchronized <T> @Nullable Workspace take(
      Program program, T inputs, BiPredicate<Workspace, T> fits) {
    for (int i = idle.size() - 1; i >= 0; i--) {
      if (idle.get(i).lender == program && fits.test(idle.get(i), inputs)) {
        return remove(i);
      }
    }
    return null;
  }

  /** Keeps a workspace that holds nothing of its last caller's, unless it alone is too large. */
  synchronized void giveBack(Workspace workspace) {
    if (workspace.heldBytes() > MAX_BYTES) {
      workspace.drop();
      return;
    }
    idle.add(workspace);

    bytes += workspace.heldBytes();
    if (idle.size() > MAX_PER_PROGRAM) {
      trim(workspace.lender, MAX_PER_PROGRAM);
    }
    while (bytes > MAX_BYTES) {
      remove(0).drop();
    }
  }

  /** Drops all but so many of a program's workspaces, the least recently used first. */
  synchronized void trim(@Nullable Program program, int most) {
    for (int i = idle.size() - 1, kept = 0; i >= 0; i--) {
      if (idle.get(i).lender == program && ++kept > most) {
        remove(i).drop();
      }
    }
  }

  /** Drops every idle workspace, and returns whether there was one. */
  synchronized boolean dropAll() {
    boolean any = !idle.isEmpty();
    while (!idle.isEmpty()) {
      remove(idle.size() - 1).drop();
    }
    return any;
  }

  private Workspace remove(int index) {

    Workspace workspace = idle.remove(index);
    bytes -= workspace.heldBytes();
    return workspace;
  }
}
