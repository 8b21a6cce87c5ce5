package ai.rondo.cli;

import ai.rondo.cli.FileGuard.Access;
import ai.rondo.conformance.CaseResult;
import ai.rondo.conformance.CaseResult.Status;
import ai.rondo.conformance.ConformanceCase;
import ai.rondo.conformance.Engine;
import ai.rondo.conformance.JUnitReport;
import ai.rondo.conformance.OnnxRuntimeEngine;
import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.cases.CaseFiles;
import ai.rondo.internal.plugin.ShimLibrary;
import ai.rondo.internal.reference.Ort;
import ai.rondo.onnxruntime.RondoProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.cli.Option;

/** {@code rondo conformance}. */
final class ConformanceVerb {
  private static final List<Option> OPTIONS =
      Verb.join(
          List.of(
              Verb.option(
                  "engine",
                  "NAME",
                  "rondo (default), onnxruntime, or plugin for Rondo inside onnxruntime"),
              Verb.writes("junit", "also write the results as JUnit XML"),
              Verb.flag("quiet", "list only the failures")),
          SessionArguments.OPTIONS);

  static final Verb VERB =
      new Verb(
          "conformance",
          "[--engine rondo|onnxruntime|plugin] DIR... [options]",
          "Runs each DIR that is an ONNX backend-test case, and each case below it.",
          OPTIONS,
          ConformanceVerb::run);

  private ConformanceVerb() {}

  private static int run(Arguments arguments, Terminal terminal) {
    String engineName = arguments.choice("engine", "rondo", "onnxruntime", "plugin");
    Engine engine = engine(engineName, arguments);
    Optional<Path> report = arguments.path("junit");
    List<CaseResult> results = new ArrayList<>();
    Collection<ConformanceCase> cases = cases(arguments.folders("DIR"));
    if (report.isPresent()) {
      for (ConformanceCase found : cases) {
        for (Path file : CaseFiles.all(found.folder())) {
          arguments
              .guard()
              .add(
                  file.endsWith(CaseFiles.MODEL) ? Access.READ_MODEL : Access.READ,
                  "the case's file",
                  file);
        }
      }
    }
    for (ConformanceCase found : cases) {
      CaseResult result = found.run(engine);
      results.add(result);
      if (result.status() == Status.FAILED || !arguments.has("quiet")) {
        terminal.print(FlagNames.translate(result.toString()));
      }
    }
    long failed = CaseResult.count(results, Status.FAILED);
    terminal.print(
        CaseResult.count(results, Status.PASSED)
            + " passed, "
            + failed
            + " failed, "
            + CaseResult.count(results, Status.SKIPPED)
            + " skipped");
    report.ifPresent(file -> JUnitReport.write(engineName, results, file));
    return failed == 0 ? Verb.SUCCESS : Verb.MISMATCH;
  }

  private static Engine engine(String name, Arguments arguments) {
    if (name.equals("rondo")) {
      return Engine.rondo(SessionArguments.parse(arguments));
    }
    for (String flag : List.of("precision", "scalar", "float16-weights")) {
      if (arguments.has(flag)) {
        throw new UsageException("--" + flag + " needs --engine rondo");
      }
    }
    int threads = arguments.integer("threads", 1, 1);
    // If onnxruntime cannot start, say so once and not for every case.
    Ort.environment();
    OnnxRuntimeEngine host =
        Engine.onnxruntime().withSetup(options -> options.setIntraOpNumThreads(threads));
    if (name.equals("onnxruntime")) {
      return host;
    }
    ShimLibrary.register();
    return host.withoutGuards().withSetup(options -> RondoProvider.addTo(options));
  }

  private static Collection<ConformanceCase> cases(List<Path> folders) {
    Map<Path, ConformanceCase> cases = new LinkedHashMap<>();
    for (Path folder : folders) {
      List<ConformanceCase> found = ConformanceCase.find(folder);
      if (found.isEmpty()) {
        throw new InvalidDataException(
            "there is no case in "
                + folder
                + ": expected a folder with model.onnx and test_data_set_0");
      }
      found.forEach(one -> cases.putIfAbsent(one.folder().toAbsolutePath().normalize(), one));
    }
    return cases.values();
  }
}
