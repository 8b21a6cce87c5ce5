<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-data</artifactId>
  <name>Rondo data</name>
  <description>Tables and time series from files; batches, epochs and forecasts.</description>

  <properties>
    <module.name>ai.rondo.data</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.14.1</version>
    </dependency>
    <!-- It goes by the byte-order mark and by whether the bytes are valid UTF-8. Detectors that go
         by letter statistics take a table of numbers under a German header for Greek or Chinese. -->
    <dependency>
      <groupId>org.codehaus.guessencoding</groupId>
      <artifactId>guessencoding</artifactId>
      <version>1.4</version>
    </dependency>
  </dependencies>
</project>
