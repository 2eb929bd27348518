<!-- Made up for the examples, and model-labelled. It is far too small to learn anything from. -->
<ISRLSPANS>
  <implicit role="arg4|arrive.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="5" end="5"/>
  </implicit>
  <implicit role="arg3|arrive.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="2" end="3"/>
  </implicit>
  <implicit role="arg0|reply.01" recoverable="True" sentence="2" predstart="13" predend="13">
    <candidate sentence="2" start="7" end="9"/>
  </implicit>
  <implicit role="arg1|eat.01" recoverable="False" sentence="3" predstart="1" predend="1"/>
  <implicit role="arg2|reply.01" recoverable="False" sentence="2" predstart="13" predend="13"/>
</ISRLSPANS>
