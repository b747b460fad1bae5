<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Trace Compass analysis that draws Babelcall's traces as Flame Chart, Flame Graph and function
  statistics. Import it once per workspace, with "Manage XML analyses".
-->
<tmfxml xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
        xsi:noNamespaceSchemaLocation="xmlDefinition.xsd">
  <callstack id="babelcall.calls">
    <callstackGroup name="Calls">
      <level path="Groups/*"/>
      <level path="*"/>
    </callstackGroup>

    <stateProvider id="babelcall.calls.stacks" version="1">
      <head>
        <traceType id="org.eclipse.linuxtools.tmf.ui.type.ctf"/>
        <traceType id="org.eclipse.linuxtools.lttng2.ust.tracetype"/>
        <label value="Babelcall"/>
      </head>

      <!-- sink.calls.tracecompass gives each thread, lane and task a procname of its own. -->
      <location id="track">
        <stateAttribute type="constant" value="Groups"/>
        <stateAttribute type="eventField" value="context._vpid"/>
        <stateAttribute type="eventField" value="context._procname"/>
        <stateAttribute type="constant" value="CallStack"/>
      </location>

      <!-- Calls nest within one thread and lane. A native recording has no lanes. -->
      <location id="lane">
        <stateAttribute type="constant" value="Groups"/>
        <stateAttribute type="eventField" value="thread"/>
        <stateAttribute type="eventField" value="lane"/>
        <stateAttribute type="constant" value="CallStack"/>
      </location>
      <location id="thread">
        <stateAttribute type="constant" value="Groups"/>
        <stateAttribute type="eventField" value="thread"/>
        <stateAttribute type="constant" value="0"/>
        <stateAttribute type="constant" value="CallStack"/>
      </location>

      <eventHandler eventName="lttng_ust_cyg_profile:func_entry">
        <stateChange>
          <stateAttribute type="location" value="track"/>
          <stateValue type="eventField" value="name" stack="push"/>
        </stateChange>
      </eventHandler>
      <eventHandler eventName="lttng_ust_cyg_profile:func_exit">
        <stateChange>
          <stateAttribute type="location" value="track"/>
          <stateValue type="eventField" value="addr" stack="pop"/>
        </stateChange>
      </eventHandler>

      <eventHandler eventName="ouroboros:call_entry">
        <stateChange>
          <if>
            <condition>
              <field name="lane"/>
              <stateValue type="null"/>
            </condition>
          </if>
          <then>
            <stateAttribute type="location" value="thread"/>
            <stateValue type="eventField" value="function" stack="push"/>
          </then>
          <else>
            <stateAttribute type="location" value="lane"/>
            <stateValue type="eventField" value="function" stack="push"/>
          </else>
        </stateChange>
      </eventHandler>
      <eventHandler eventName="ouroboros:call_exit">
        <stateChange>
          <if>
            <condition>
              <field name="lane"/>
              <stateValue type="null"/>
            </condition>
          </if>
          <then>
            <stateAttribute type="location" value="thread"/>
            <stateValue type="eventField" value="function" stack="pop"/>
          </then>
          <else>
            <stateAttribute type="location" value="lane"/>
            <stateValue type="eventField" value="function" stack="pop"/>
          </else>
        </stateChange>
      </eventHandler>
    </stateProvider>
  </callstack>
</tmfxml>
