package ai.rondo.cli;

import ai.rondo.data.Fit;
import java.util.Locale;

/** Shows a bar while an epoch runs, and a line with its losses when it is done. */
final class EpochPrinter implements Fit.Listener, AutoCloseable {
  private final int epochs;
  private final Terminal terminal;
  private final Progress progress;

  EpochPrinter(int epochs, Terminal terminal) {
    this.epochs = epochs;
    this.terminal = terminal;
    this.progress = new Progress(terminal);
  }

  @Override
  public void batchDone(int epoch, int done, int total) {
    progress.show(title(epoch), done, total);
  }

  @Override
  public void epochDone(Fit.Epoch epoch) {
    progress.close();
    terminal.print(
        String.format(Locale.ROOT, "%s  loss %.6g", title(epoch.number()), epoch.training())
            + (Double.isNaN(epoch.validation())
                ? ""
                : String.format(Locale.ROOT, "  validation %.6g", epoch.validation())));
  }

  @Override
  public void refitDone(int done, int total) {
    progress.show("all rows", done, total);
    if (done == total) {
      progress.close();
      terminal.print("trained the best epoch on for " + total + " more, with the held-out rows");
    }
  }

  @Override
  public void close() {
    progress.close();
  }

  private String title(int epoch) {
    return "epoch " + epoch + "/" + epochs;
  }
}
