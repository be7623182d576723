<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the jars. The script `launch` compiles and runs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bpmn.engines</groupId>
  <artifactId>camunda8</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.21.4</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>io.camunda</groupId>
      <artifactId>zeebe-process-test-engine</artifactId>
      <version>8.8.21</version>
    </dependency>
    <!-- Zeebe's classes carry these annotations, and javac warns if it cannot read them. -->
    <dependency>
      <groupId>org.immutables</groupId>
      <artifactId>value-annotations</artifactId>
      <version>2.10.1</version>
    </dependency>
    <dependency>
      <groupId>org.immutables</groupId>
      <artifactId>annotate</artifactId>
      <version>2.10.1</version>
    </dependency>
  </dependencies>
</project>
