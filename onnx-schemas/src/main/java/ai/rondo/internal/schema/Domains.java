package ai.rondo.internal.schema;

/**
 * The domain of Rondo's own operators. It has the name of our Java package, and a tool that
 * relocates the package rewrites every string constant that begins with that name. Files and
 * snapshots hold the domain, so it is put together at run time, where no such tool sees it.
 */
public final class Domains {
  /** The domain {@code ai.rondo}. */
  public static final String RONDO = String.join(".", "ai", "rondo");

  private Domains() {}

  /** Returns the full name of one of Rondo's operators: {@code ai.rondo::SRU} for {@code SRU}. */
  public static String own(String opType) {
    return RONDO + "::" + opType;
  }
}
