package ai.rondo.cli;

import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jline.terminal.impl.exec.ExecTerminalProvider;
import org.jline.terminal.spi.SystemStream;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error. It stays quiet unless a person is watching that. */
final class Progress implements AutoCloseable {
  private static final int WIDTH = 78;
  private static final int REFRESH_MILLIS = 250;

  private final Terminal terminal;
  private final boolean watched;
  private @Nullable ProgressBar bar;

  Progress(Terminal terminal) {
    this.terminal = terminal;
    this.watched = terminal.isWatched().getAsBoolean();
  }

  /** Returns whether this process's standard error is a terminal. */
  static boolean errorsGoToTerminal() {
    return isTerminal(SystemStream.Error);
  }

  /** Returns whether its standard output is. Asking starts a process, so that is done only once. */
  static boolean outputGoesToTerminal() {
    return Output.IS_TERMINAL;
  }

  private static final class Output {
    static final boolean IS_TERMINAL = isTerminal(SystemStream.Output);
  }

  private static boolean isTerminal(SystemStream stream) {
    // Windows has no test command for JLine to ask, and the console stands in for it there.
    return System.getProperty("os.name", "").startsWith("Windows")
        ? hasConsole()
        : new ExecTerminalProvider().isSystemStream(stream);
  }

  /** Returns whether standard input and output are a terminal. */
  @SuppressWarnings("SystemConsoleNull") // Only JDK 22 to 24 have a console without a terminal.
  static boolean hasConsole() {
    return System.console() != null;
  }

  /** Shows how far a task is. The first call after {@link #close} starts a new bar. */
  void show(String task, long done, long total) {
    if (watched && bar == null) {
      bar =
          new ProgressBarBuilder()
              .setTaskName(task)
              .setInitialMax(total)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(REFRESH_MILLIS)
              .setConsumer(
                  new DelegatingProgressBarConsumer(
                      line -> terminal.err().print("\r" + line), WIDTH))
              .build();
    }
    if (bar != null) {
      bar.stepTo(done);
    }
  }

  /** Erases the bar. */
  @Override
  public void close() {
    if (bar != null) {
      bar.close();
      bar = null;
      terminal.err().print("\r" + " ".repeat(WIDTH) + "\r");
    }
  }
}
