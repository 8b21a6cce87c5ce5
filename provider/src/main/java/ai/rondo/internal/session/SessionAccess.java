package ai.rondo.internal.session;

import ai.rondo.Session;
import ai.rondo.internal.load.LoadedModel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives the trainer and the plugin the loaded model behind a session, which the public API does not
 * show.
 */
public abstract class SessionAccess {
  private static @Nullable SessionAccess instance;

  /** Is called once, by the initializer of {@link Session}. */
  public static void install(SessionAccess access) {
    instance = access;
  }

  public static LoadedModel modelOf(Session session) {
    return Objects.requireNonNull(instance).model(session);
  }

  protected abstract LoadedModel model(Session session);
}
