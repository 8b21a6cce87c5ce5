<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-conformance</artifactId>
  <name>Rondo conformance</name>
  <description>The backend-test runner, and comparison with onnxruntime.</description>

  <properties>
    <module.name>ai.rondo.conformance</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <version>${onnxruntime.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
