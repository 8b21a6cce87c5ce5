package ai.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlagNamesTest {
  private static final List<String> PACKAGES =
      List.of("", "audio.", "conformance.", "data.", "io.", "models.", "training.");

  @Test
  void anOptionBecomesItsFlagAndOtherTextStays() {
    assertThat(FlagNames.translate("use Loss.withTimeAxis, or Loss.withClassAxis(1)."))
        .isEqualTo("use --time-axis, or --class-axis 1.");
    String others = "\"Fit.resume\" in runs/Fit.resume costs $1; see Limits.defaults()";
    assertThat(FlagNames.translate(others)).isEqualTo(others);
  }

  @Test
  void eachJavaOptionExists() {
    assertThat(FlagNames.FLAGS.keySet())
        .allSatisfy(
            call -> {
              String[] parts = call.split("[.(]", -1);
              assertThat(PACKAGES.stream().flatMap(name -> methods("ai.rondo." + name + parts[0])))
                  .contains(parts[1]);
            });
  }

  @Test
  void eachFlagExists() {
    Pattern flag = Pattern.compile("--([a-z0-9-]+)");
    assertThat(
            Main.VERBS.stream()
                .flatMap(verb -> verb.options().stream())
                .map(option -> option.getLongOpt()))
        .containsAll(
            flag.matcher(String.join(" ", FlagNames.FLAGS.values()))
                .results()
                .map(match -> match.group(1))
                .toList());
  }

  private static Stream<String> methods(String type) {
    try {
      return Stream.of(Class.forName(type).getMethods()).map(Method::getName);
    } catch (ClassNotFoundException inAnotherPackage) {
      return Stream.empty();
    }
  }
}
